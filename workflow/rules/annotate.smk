ANNOTATE = plan.step("annotate", [PREPARE, MEDIAN, CALL, PEAKS], ["pi", "gene_lists"])
FINDINGS = [PREPARE, MEDIAN, CALL, PEAKS, ANNOTATE]


rule annotate_findings:
    """Name the genes, cytobands and carriers of regions and peaks."""
    input:
        ancient(ANNOTATE.inputs),
    output:
        directory(ANNOTATE.folder),
    log:
        ANNOTATE.log,
    resources:
        mem_mb=memory_mb(ANNOTATE),
        runtime=minutes(ANNOTATE),
    message:
        "Naming genes and carriers"
    run:
        run_step(ANNOTATE, threads)
