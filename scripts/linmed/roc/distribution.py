"""The ESN distribution as a `scipy.stats` one."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import gamma
from scipy.stats import CensoredData, rv_continuous

from linmed.core.intervals import Floats
from linmed.roc.esn import Esn
from linmed.roc.esn_fit import fit_esn


class _EsnFamily(rv_continuous):
    """The epsilon-skew-normal distribution: `esn(epsilon, loc=mu, scale=sigma)`."""

    def _argcheck(self, epsilon: Floats) -> Any:
        return np.abs(epsilon) <= 1

    def _get_support(self, epsilon: Floats) -> tuple[Floats, Floats]:
        return np.where(epsilon == 1, 0.0, -np.inf), np.where(epsilon == -1, 0.0, np.inf)

    def _pdf(self, x: Floats, epsilon: Floats) -> Floats:
        return Esn(epsilon=epsilon).pdf(x)

    def _logpdf(self, x: Floats, epsilon: Floats) -> Floats:
        return -(Esn(epsilon=epsilon).standard_score(x) ** 2 + np.log(2 * np.pi)) / 2

    def _cdf(self, x: Floats, epsilon: Floats) -> Floats:
        return Esn(epsilon=epsilon).cdf(x)

    def _sf(self, x: Floats, epsilon: Floats) -> Floats:
        return Esn(epsilon=epsilon).sf(x)

    def _ppf(self, share: Floats, epsilon: Floats) -> Floats:
        return Esn(epsilon=epsilon).ppf(share)

    def _isf(self, share: Floats, epsilon: Floats) -> Floats:
        return Esn(epsilon=epsilon).isf(share)

    def _munp(self, order: int, epsilon: Floats) -> Floats:
        half_normal = 2 ** (order / 2) * gamma((order + 1) / 2) / np.sqrt(np.pi)
        return half_normal * ((1 + epsilon) ** (order + 1) - (epsilon - 1) ** (order + 1)) / 2

    def _entropy(self, epsilon: Floats) -> float:
        return np.log(2 * np.pi * np.e) / 2

    def fit(self, data: ArrayLike, *guesses: float, **options: Any) -> tuple[float, ...]:
        """Return (ε, µ, σ) of the exact maximum likelihood, unless scipy's options ask for else."""
        if isinstance(data, CensoredData) or options.keys() - {"loc", "scale"}:
            return super().fit(data, *guesses, **options)
        mu, sigma, epsilon = map(float, fit_esn(np.ravel(data)))
        return epsilon, mu, sigma

    def _fitstart(self, data: ArrayLike) -> tuple[float, ...]:
        return super()._fitstart(data, args=(0.0,))


esn = _EsnFamily(name="esn", shapes="epsilon")
