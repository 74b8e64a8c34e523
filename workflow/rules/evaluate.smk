SCORE = plan.step("score", [PREPARE, MEDIAN, CALL], ["labels", "pi", "seed"])
PHENOTYPE = plan.step("phenotype", [PREPARE], phenotypes=survey.phenotypes)
POWER = plan.step("power", [PREPARE, CALL], ["min_share", "fdr", "seed"])
DIAGNOSTICS = [
    step
    for step, setting in [(SCORE, "labels"), (PHENOTYPE, "phenotype"), (POWER, "power")]
    if survey.config[setting]
]


rule score_labels:
    """Fit ROC curves of both scores against the known regions."""
    input:
        ancient(SCORE.inputs),
    output:
        directory(SCORE.folder),
    log:
        SCORE.log,
    resources:
        mem_mb=memory_mb(SCORE),
        runtime=minutes(SCORE),
    message:
        "Scoring against the labels"
    run:
        run_step(SCORE, threads)


rule scan_phenotypes:
    """Test how well each gene separates the groups of each phenotype."""
    input:
        ancient(PHENOTYPE.inputs),
    output:
        directory(PHENOTYPE.folder),
    log:
        PHENOTYPE.log,
    resources:
        mem_mb=memory_mb(PHENOTYPE),
        runtime=minutes(PHENOTYPE),
    message:
        "Testing genes against phenotypes"
    run:
        run_step(PHENOTYPE, threads)


rule measure_power:
    """Plant changes in the cohort's own noise and call them."""
    input:
        ancient(POWER.inputs),
    output:
        directory(POWER.folder),
    log:
        POWER.log,
    threads: MOST_THREADS
    resources:
        mem_mb=memory_mb(POWER),
        runtime=minutes(POWER),
    message:
        "Measuring the cohort's power"
    run:
        run_step(POWER, threads)
