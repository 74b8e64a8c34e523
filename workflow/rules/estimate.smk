MEDIAN = plan.step("median", [PREPARE], ["pi"])
CALL = plan.step("call", [PREPARE], ["min_share", "fdr"])
PEAKS = plan.step("peaks", [PREPARE], ["fdr", "exclude"])


rule estimate_median:
    """Estimate the linear median per chromosome, for the whole grid of π."""
    input:
        ancient(MEDIAN.inputs),
    output:
        directory(MEDIAN.folder),
    log:
        MEDIAN.log,
    threads: MOST_THREADS
    resources:
        mem_mb=memory_mb(MEDIAN),
        runtime=minutes(MEDIAN),
    message:
        "Estimating the linear median"
    run:
        run_step(MEDIAN, threads)


rule call_changes:
    """Call the gains and losses that the cohort shares."""
    input:
        ancient(CALL.inputs),
    output:
        directory(CALL.folder),
    log:
        CALL.log,
    threads: MOST_THREADS
    resources:
        mem_mb=memory_mb(CALL),
        runtime=minutes(CALL),
    message:
        "Calling shared changes"
    run:
        run_step(CALL, threads)


rule find_peaks:
    """Find focal peaks and altered arms."""
    input:
        ancient(PEAKS.inputs),
    output:
        directory(PEAKS.folder),
    log:
        PEAKS.log,
    resources:
        mem_mb=memory_mb(PEAKS),
        runtime=minutes(PEAKS),
    message:
        "Finding peaks and arms"
    run:
        run_step(PEAKS, threads)
