"""Every row of a study's table is set against R's own fit of the same data."""

import io
import shutil
import subprocess

import numpy as np
import polars as pl
import pytest

from benchmarks.associations import bare_cohort, wide
from linmed.associate.associations import find_associations
from linmed.associate.survival import kaplan_meier
from linmed.core.states import UNMEASURED

pytestmark = pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R with survival")

SAMPLES, ARMS = 90, 6
PRELUDE = """suppressMessages(library(survival)); d <- read.delim(file("stdin"))
out <- function(...) cat(sprintf("%.10g", c(...)), "\\n")
each <- function(f) for (arm in grep("^arm", names(d), value = TRUE)) {
  d$x <- d[[arm]]; f(d[!is.na(d$x), ]) }
tight <- glm.control(epsilon = 1e-13, maxit = 100)
both_p <- function(ratio, score, df, n, k)
  pchisq(c(ratio, min(ratio, score) * (n - k) / n), df, lower.tail = FALSE)
glm_p <- function(fit) with(tail(anova(fit, test = "Rao"), 1),
  both_p(Deviance, Rao, Df, nobs(fit), fit$rank - Df))
"""
COX = """each(function(d) {{ d <- na.omit(d[c("time", "event", "x", {columns})])
  fit <- coxph(Surv(time, event) ~ {terms} x, d); null <- update(fit, . ~ . - x)
  at_null <- coxph(Surv(time, event) ~ {terms} x, d, init = c(coef(null), 0), iter.max = 0)
  out(fit$n, summary(fit)$conf.int["x", -2], both_p(
    2 * (fit$loglik[2] - tail(null$loglik, 1)), at_null$score, 1, fit$n, length(coef(null)))) }})"""
ALL = ("n", "effect", "effect_low", "effect_high", "p", "p_strict")


@pytest.fixture(scope="module")
def study():
    """Tied times, and missing values in the states, the outcomes and the covariates."""
    rng = np.random.default_rng(4)
    gains = 1 * (rng.random((ARMS, SAMPLES)) < np.linspace(0.25, 0.6, ARMS)[:, None])
    columns = {
        "time": np.floor(rng.exponential(8 / (1 + 2 * gains[0]))),
        "event": 1 * (rng.random(SAMPLES) < 0.7),
        "two": 1 * (rng.random(SAMPLES) < 0.25 + 0.4 * gains[3]),
        "three": rng.choice(["a", "b", "c"], SAMPLES),
        "stage": rng.choice(["I", "II", "III"], SAMPLES),
        "age": rng.integers(40, 80, SAMPLES) + 5 * gains[1],
    }
    columns = {k: pl.Series(v).scatter(rng.choice(SAMPLES, 3), None) for k, v in columns.items()}
    cohort = bare_cohort(SAMPLES, **columns)
    gains[::2][rng.random((ARMS // 2, SAMPLES)) < 0.06] = UNMEASURED
    burden = cohort.samples.select("sample", fraction_altered=rng.beta(2, 5, SAMPLES))
    arms = wide(cohort, "arm", gains)
    data = cohort.sheet.with_columns(burden=burden["fraction_altered"]).hstack(
        arms[:, 4:].transpose(column_names=arms["arm"])
    )
    return data, (cohort, burden, arms, wide(cohort, "target", gains[:0], call=pl.lit("gain")))


def in_r(data, code):
    table = data.write_csv(separator="\t", null_value="NA")
    done = subprocess.run(
        ["Rscript", "-e", PRELUDE + code], input=table, text=True, capture_output=True
    )
    assert not done.returncode, done.stderr
    return np.loadtxt(io.StringIO(done.stdout.replace("NA", "nan")))


def rows(tables, columns, level="arm", **asked):
    found = find_associations(*tables, **asked).filter(level=level).sort("feature")
    return found.select(columns).to_numpy().squeeze()


@pytest.mark.parametrize("adjust", [[], ["age", "stage", "burden"]])
def test_hazard_ratios_are_those_of_coxph(study, adjust):
    code = COX.format(
        columns=", ".join(f'"{name}"' for name in adjust) or "NULL",
        terms="".join(f"{name} + " for name in adjust),
    )
    found = rows(study[1], ALL, survival="time,event", adjust=adjust)
    assert found == pytest.approx(in_r(study[0], code), rel=1e-4)


def test_the_hazard_ratio_of_burden_is_per_unit(study):
    code = "out(summary(coxph(Surv(time, event) ~ burden + age, d))$conf.int[1, -2])"
    found = rows(study[1], ALL[1:4], "burden", survival="time,event", adjust=["age", "burden"])
    assert found == pytest.approx(in_r(study[0], code), rel=1e-4)


def test_two_classes_get_the_answers_of_fisher_test(study):
    code = "each(function(d) with(fisher.test(d$x, d$two), out(estimate, conf.int, p.value)))"
    found, expected = rows(study[1], ALL[1:5], phenotype="two"), in_r(study[0], code)
    assert found[:, 3] == pytest.approx(expected[:, 3], rel=1e-8)
    assert found == pytest.approx(expected, rel=1e-3)  # R finds its roots only so closely


def test_three_classes_get_the_p_value_of_fisher_test(study):
    code = "each(function(d) out(fisher.test(d$x, d$three)$p.value))"
    assert rows(study[1], "p", phenotype="three") == pytest.approx(in_r(study[0], code), rel=1e-6)


def test_adjusted_odds_ratios_are_those_of_glm(study):
    code = """each(function(d) { fit <- glm(two ~ age + stage + x, binomial, d, control = tight)
      out(nobs(fit), exp(c(coef(fit)["x"], confint.default(fit)["x", ])), glm_p(fit)) })"""
    found = rows(study[1], ALL, phenotype="two", adjust=["age", "stage"])
    assert found == pytest.approx(in_r(study[0], code), rel=1e-4)


def test_three_adjusted_classes_get_the_p_values_of_glm(study):
    code = """each(function(d) { fit <- glm(x ~ burden + three, binomial, d, control = tight)
      out(glm_p(fit)) })"""
    found = rows(study[1], ["p", "p_strict"], phenotype="three", adjust="burden")
    assert found == pytest.approx(in_r(study[0], code), rel=1e-4)


def test_numbers_get_the_answers_of_a_gaussian_glm(study):
    code = """each(function(d) { fit <- lm(age ~ stage + x, d)
      out(nobs(fit), coef(fit)["x"], confint(fit)["x", ], coef(summary(fit))["x", 4]) })"""
    found = rows(study[1], ALL[:5], phenotype="age", adjust=["stage", "age"])
    assert found == pytest.approx(in_r(study[0], code), rel=1e-6)


def test_burden_is_tested_by_rank(study):
    code = """out(cor.test(d$burden, d$age, method = "spearman", exact = FALSE)$p.value,
      kruskal.test(burden ~ three, d)$p.value,
      wilcox.test(burden ~ two, d)$p.value)"""
    found = find_associations(*study[1], phenotype=["age", "three", "two"]).filter(level="burden")
    assert found["p"].to_numpy() == pytest.approx(in_r(study[0], code), rel=1e-6)


@pytest.mark.parametrize("sizes", [(20, 30), (5, 60)])
def test_mann_whitney_is_exact_where_wilcox_test_is(sizes):
    rng, two = np.random.default_rng(1), np.repeat([0, 1], sizes)
    cohort = bare_cohort(len(two), two=two)
    burden = cohort.samples.select("sample", fraction_altered=rng.random(len(two)) + two / 2)
    none = wide(cohort, "arm", np.empty((0, len(two))), call=pl.lit(""), target=pl.lit(""))
    expected = in_r(
        burden.with_columns(two=two), "out(wilcox.test(fraction_altered ~ two, d)$p.value)"
    )
    found = rows((cohort, burden, none, none), "p", "burden", phenotype="two")
    assert found == pytest.approx(expected, rel=1e-6)


def test_adjusted_burden_gets_the_answers_of_lm(study):
    code = """d <- na.omit(d[c("burden", "age", "three")])
      out(anova(lm(rank(burden) ~ age + three, d))[2, 5])"""
    found = rows(study[1], "p", "burden", phenotype="three", adjust="age")
    assert found == pytest.approx(in_r(study[0], code), rel=1e-6)


def test_kaplan_meier_curves_are_those_of_survfit(study):
    data = study[0].drop_nulls(["time", "event"])
    code = """with(survfit(Surv(time, event) ~ 1, d, conf.type = "log-log"), for (i in seq(time))
      out(time[i], n.risk[i], n.event[i], surv[i], lower[i], upper[i]))"""
    found = kaplan_meier(*data["time", "event"].to_numpy().T)
    assert found.to_numpy() == pytest.approx(in_r(data, code), rel=1e-8, nan_ok=True)
