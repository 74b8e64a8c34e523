import numpy as np
import pytest
from scipy import stats

from benchmarks.accuracy import peer_cohort
from benchmarks.scenarios import as_cohort
from linmed.estimate.adaptive.chain import posterior
from linmed.estimate.adaptive.likelihood import Evidence, Likelihood, Windows
from linmed.estimate.adaptive.model import fit_model
from linmed.estimate.adaptive.noise import BINS_PER_UNIT, LOG2_GRID, Densities, Noise
from linmed.estimate.adaptive.priors import FAULT_WEIGHTS, Rates
from linmed.estimate.caller import q_values


@pytest.mark.parametrize("gap", [0, 3])
def test_the_chain_agrees_with_listing_every_path(gap):
    rng = np.random.default_rng(1)
    size, states, stay = 6, (3, 2), 0.75
    runs, in_windows = rng.normal(0, 2, (*states, size)), rng.normal(1, 2, (states[1], 5))
    windows = Windows(np.array([0, 1, 1, 3, 5]), np.array([2, 1, 5, 2, 1]), np.arange(5) % 3)
    faults, linked = np.zeros((*FAULT_WEIGHTS.shape, size)), np.arange(size) != gap
    evidence = Evidence(runs, windows, in_windows, faults, linked)
    starts = rng.uniform(0, 0.05, (*states, 5)), rng.uniform(0, 0.05, states)
    rates = Rates(*starts, 1 / (1 - stay), FAULT_WEIGHTS)

    def steps_from(at):
        yield at + 1, 1.0, ("quiet", at)
        for row in np.flatnonzero(windows.first == at):
            width = windows.width[row]
            weights = rates.windows[windows.kind[row], :, width - 1] * np.exp(in_windows[:, row])
            yield at + width, weights.sum(), ("window", row)
        for stop in range(at + 1, (gap if at < gap else size) + 1):
            weights = rates.runs * np.exp(runs[..., at:stop].sum(axis=-1))
            yield stop, weights.sum() * stay ** (stop - at - 1) * (1 - stay), ("run", at, stop)

    def paths_from(at):
        if at == size:
            return [(1.0, ())]
        return [
            (weight * rest, (step, *later))
            for stop, weight, step in steps_from(at)
            for rest, later in paths_from(stop)
        ]

    paths = paths_from(0)
    total = sum(weight for weight, _ in paths)

    def chance(wanted):
        return sum(weight for weight, steps in paths if any(map(wanted, steps))) / total

    found = posterior(evidence, rates)
    for at in range(size):
        in_run = chance(lambda step, at=at: step[0] == "run" and step[1] <= at < step[2])
        starts = chance(lambda step, at=at: step[:2] == ("run", at))
        assert found.faults[..., at].sum() == pytest.approx(chance(("quiet", at).__eq__), rel=1e-4)
        assert found.runs[..., at].sum() == pytest.approx(in_run, rel=1e-4)
        assert found.run_starts[at] == pytest.approx(starts, rel=1e-4)
    expected = [chance(("window", row).__eq__) for row in range(5)]
    assert found.windows.sum(axis=0) == pytest.approx(expected, rel=1e-4)


def test_tabled_likelihoods_match_the_direct_sum():
    rng = np.random.default_rng(2)
    errors = rng.normal(0, 0.3, (40, 5000)).astype(np.float32)
    noise = Noise.fit(errors, np.full(40, 0.3))
    log2 = errors[:, :3] + np.where(np.arange(40) < 15, np.log2(1.5), 0).astype(np.float32)[:, None]
    likelihood = Likelihood.of(Densities.build(noise, np.full(40, 0.5), 0), log2, log2)
    shares = np.array([0.1, 0.4, 0.7])
    tabled = likelihood.changed(shares, np.array([0]))[0, :, 0]

    plain = stats.norm.pdf(log2, 0, 0.3).prod(axis=1)
    carrier = stats.norm.pdf(log2, np.log2(1.5), 0.3).prod(axis=1)
    direct = np.log(np.outer(plain, 1 - shares) + np.outer(carrier, shares)).sum(axis=0)
    assert tabled == pytest.approx(direct, abs=1.5)


@pytest.mark.parametrize(("kind", "copies"), [(0, 3), (3, 1)])
def test_the_learned_likelihood_is_that_of_model_4(kind, copies):
    model = fit_model(peer_cohort("paper", 50, 0.5, 0.6, seed=101).cohort, 0.2)
    assert not model.persistent
    errors = np.random.default_rng(3).uniform(-0.5, 0.5, (2, 100_000))
    true = np.log2((copies + errors[0]) / (2 + errors[1]))
    learned = model.densities.carrier[model.densities.table[0], kind, :-1].cumsum() / BINS_PER_UNIT
    assert stats.kstest(true, lambda x: np.interp(x, LOG2_GRID, learned)).statistic < 0.06


def test_noise_and_bias_are_learned():
    rng = np.random.default_rng(4)
    sd, purity = np.linspace(0.1, 0.3, 20), rng.uniform(0.3, 1, 20)
    copies = np.repeat(rng.choice([1, 2, 2, 2, 2, 2, 2, 3], (40, 20)), 100, axis=0)
    log2 = np.log2(1 + purity * (copies / 2 - 1)) + rng.normal(0, sd, copies.shape)
    model = fit_model(as_cohort(log2 + rng.normal(0, 0.06, (4000, 1)), 4), 0.2)
    assert model.scale * model.noise.sd == pytest.approx(sd, rel=0.1)
    assert model.scale * model.noise.bias_sd == pytest.approx(0.06, abs=0.01)


def test_q_bounds_the_expected_false_share_of_probes_and_of_regions():
    local = np.random.default_rng(5).beta(0.2, 0.2, 2000)
    q = q_values(local, np.zeros(local.size), np.ones(local.size))
    runs = np.cumsum(local >= 0.5)
    for rate in (0.001, 0.02, 0.1):
        called = q <= rate
        by_region = [local[called & (runs == run)].min() for run in np.unique(runs[called])]
        assert max(local[called].mean(), np.mean(by_region)) <= rate
        assert called[local <= rate].all()
