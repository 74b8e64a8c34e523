"""The ESBN paper's 98 scenarios: estimated against true AUC, t_0.05 and t_0.10."""

from itertools import product

import numpy as np
import polars as pl

from linmed.core.intervals import Floats
from linmed.reproduce.simulation import Simulation, averaged
from linmed.roc.esn import Esn
from linmed.roc.esn_fit import fit_esn, fit_normal
from linmed.roc.mann_whitney import mann_whitney
from linmed.roc.model import esbn_auc, esbn_tpf

MODES = (1.0, 1.5)
SKEWS = (-0.75, -0.5, -0.25, 0.0, 0.25, 0.5, 0.75)
GROUP_SIZE = 100
REPLICATES = 1000
FITS = {"binormal": fit_normal, "esbn": fit_esn}
FPFS = {"tpf_05": 0.05, "tpf_10": 0.10}

Scenario = tuple[float, float, float]  # µ1, ε0, ε1


def scenario_estimates(simulation: Simulation) -> pl.DataFrame:
    """Return each `model`'s average estimate of each `quantity`, beside its `true` value.

    The AUC also has the `empirical` model, which makes nine of these scenarios the paper's Table 1.
    """
    rows = []
    for scenario in product(MODES, SKEWS, SKEWS):
        scores = draw_scores(scenario, simulation)
        truth = _quantities(*_distributions(scenario))
        models = {model: _quantities(*map(fit, scores)) for model, fit in FITS.items()}
        models["empirical"] = {"auc": mann_whitney(*scores).auc}
        rows += [
            dict(zip(("mu1", "epsilon0", "epsilon1"), scenario, strict=True))
            | {"model": model, "quantity": quantity, "true": float(truth[quantity])}
            | averaged(values)
            for model, quantities in models.items()
            for quantity, values in quantities.items()
        ]
    return pl.DataFrame(rows).with_columns(bias=pl.col("mean") - pl.col("true"))


def typical_curves(simulation: Simulation) -> pl.DataFrame:
    """Return the true curve and each model's average curve for the paper's Figure 3.

    The paper gives only the signs of ε0 and ε1. Here they are ±0.5 or 0, and µ1 is 1.
    """
    fpf = (1 - np.cos(np.linspace(0, np.pi, 101))) / 2  # closest at the ends, which are steep
    tables = []
    for epsilon0, epsilon1 in product((-0.5, 0.0, 0.5), repeat=2):
        scenario = (1.0, epsilon0, epsilon1)
        negatives, positives = draw_scores(scenario, simulation)
        curves = {"true": esbn_tpf(*_distributions(scenario), fpf)} | {
            model: esbn_tpf(fit(negatives), fit(positives), fpf[:, None]).mean(axis=1)
            for model, fit in FITS.items()
        }
        tables.append(
            pl.DataFrame({"epsilon0": epsilon0, "epsilon1": epsilon1, "fpf": fpf} | curves)
        )
    return pl.concat(tables)


def draw_scores(scenario: Scenario, simulation: Simulation) -> list[Floats]:
    """Return the negatives' and the positives' scores, each replicates × scores."""
    rng = simulation.rng("esbn", *scenario)
    shape = (simulation.replicates(REPLICATES), GROUP_SIZE)
    return [group.draw(shape, rng) for group in _distributions(scenario)]


def _distributions(scenario: Scenario) -> tuple[Esn, Esn]:
    mu1, epsilon0, epsilon1 = scenario
    return Esn(0.0, 1.0, epsilon0), Esn(mu1, 1.5, epsilon1)


def _quantities(negative: Esn, positive: Esn) -> dict[str, Floats]:
    heights = {name: esbn_tpf(negative, positive, fpf) for name, fpf in FPFS.items()}
    return {"auc": esbn_auc(negative, positive)} | heights
