import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, stats

from linmed.core.errors import InputError
from linmed.roc.distribution import esn
from linmed.roc.esn import Esn
from linmed.roc.esn_fit import (
    asymptotic_covariance,
    fit_esn,
    observed_information,
    skewness_test,
)


def criterion(scores, modes):
    distances = np.subtract.outer(modes, scores)
    below, above = (np.square(side(distances, 0)).sum(-1) for side in (np.maximum, np.minimum))
    return np.cbrt(below) + np.cbrt(above)


@pytest.mark.parametrize("epsilon", [-1, -0.6, 0, 0.3, 1])
def test_the_distribution_agrees_with_its_own_density(epsilon):
    frozen, plain = esn(epsilon, loc=2, scale=1.5), Esn(2, 1.5, epsilon)
    shares = np.array([1e-9, 0.1, 0.5, 0.8, 0.999])
    for share, x in zip(shares, frozen.ppf(shares), strict=True):
        area = integrate.quad(frozen.pdf, max(frozen.support()[0], -40), x, points=[min(2, x)])[0]
        assert area == pytest.approx(share, abs=1e-7)
    assert frozen.cdf(frozen.ppf(shares)) == pytest.approx(shares)
    assert frozen.sf(frozen.isf(shares)) == pytest.approx(shares)
    assert frozen.stats("mv") == pytest.approx((plain.mean, plain.variance))
    assert frozen.entropy() == pytest.approx(stats.norm(scale=1.5).entropy())
    assert stats.kstest(plain.draw(2000, np.random.default_rng(0)), frozen.cdf).pvalue > 0.01


def test_the_limits_are_normal_and_half_normal():
    x = np.linspace(-3, 3, 13)
    assert esn.logpdf(x, 0) == pytest.approx(stats.norm.logpdf(x))
    assert esn.pdf(x, 1) == pytest.approx(stats.halfnorm.pdf(x, scale=2))
    assert esn.sf(-x, -1) == pytest.approx(stats.halfnorm.cdf(x, scale=2))


def test_scipy_fits_exactly_and_with_fixed_parameters():
    scores = esn.rvs(0.4, loc=5, scale=2, size=2000, random_state=1)
    assert esn.fit(scores) == pytest.approx((0.4, 5, 2), abs=0.2)
    assert esn.fit(scores, fepsilon=0) == pytest.approx((0, scores.mean(), scores.std()), abs=1e-3)


@given(st.lists(st.tuples(st.integers(-40, 40), st.integers(1, 60)), min_size=2, max_size=8))
def test_no_mode_on_a_fine_grid_is_better(tally):
    scores = np.repeat(*np.transpose(tally)).astype(float)
    grid = np.linspace(scores.min(), scores.max(), 2001)
    assert criterion(scores, fit_esn(scores).mu) <= criterion(scores, grid).min() + 1e-9


def test_a_matrix_is_fitted_row_by_row():
    samples = Esn(0, 1, 0.5).draw((200, 25), np.random.default_rng(2))
    fits = fit_esn(samples)
    for row, mu, sigma, epsilon in zip(samples, *fits, strict=True):
        grid = np.r_[row, np.linspace(row.min(), row.max(), 500)]
        assert criterion(row, mu) <= criterion(row, grid).min() + 1e-9
        assert sigma**2 == pytest.approx(criterion(row, mu) ** 3 / 100)
        assert fit_esn(row).epsilon == epsilon


def test_counts_stand_for_repeated_scores():
    values, counts = np.arange(7.0), np.array([[0, 3, 9, 20, 8, 0, 2], [1, 0, 0, 0, 0, 0, 0]])
    expected = [fit_esn(np.repeat(values, row)) for row in counts]
    assert np.transpose(fit_esn(values, counts)) == pytest.approx(np.array(expected))


@pytest.mark.parametrize(("shift", "scale"), [(1e6, 1e-2), (0, 1e-50), (0, -1e50)])
def test_the_fit_follows_the_units(shift, scale):
    scores = Esn(0, 1, 0.3).draw(300, np.random.default_rng(3))
    plain, moved = fit_esn(scores), fit_esn(shift + scale * scores)
    assert ((moved.mu - shift) / scale, moved.sigma / abs(scale)) == pytest.approx(plain[:2], 1e-5)
    assert moved.epsilon * np.sign(scale) == pytest.approx(plain.epsilon, 1e-5)


def test_the_share_of_fits_on_the_boundary():
    fits = fit_esn(Esn(0, 1, 0.75).draw((2000, 20), np.random.default_rng(4)))
    assert np.mean(np.abs(fits.epsilon) == 1) == pytest.approx(0.9, abs=0.025)


def test_both_covariances_match_simulation():
    truth = Esn(1, 2, 0.3)
    samples = truth.draw((1500, 2000), np.random.default_rng(5))
    mu, sigma, epsilon = fit_esn(samples)
    simulated = 2000 * np.cov([mu, sigma**2, epsilon])
    assert simulated == pytest.approx(asymptotic_covariance(truth), rel=0.12, abs=1.5)
    observed = samples.size * np.linalg.inv(observed_information(samples.ravel()))
    assert observed == pytest.approx(asymptotic_covariance(truth), rel=0.02)


def test_only_the_likelihood_ratio_works_on_the_boundary():
    scores = stats.expon.ppf(np.linspace(0.01, 0.99, 40))
    assert fit_esn(scores).epsilon == 1
    ratio = stats.halfnorm.logpdf(scores, *stats.halfnorm.fit(scores)).sum()
    ratio -= stats.norm.logpdf(scores, *stats.norm.fit(scores)).sum()
    assert skewness_test(scores) == pytest.approx(stats.chi2.sf(2 * ratio, 1))
    with pytest.raises(InputError, match="Wald variance is 0"):
        skewness_test(scores, "asymptotic")
