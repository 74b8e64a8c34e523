rule publish_results:
    """Move the finished results into the results folder, with run.json last."""
    input:
        BATCHES,
        **workspace.publication(),
    output:
        [update(path) for path in workspace.published()],
    log:
        workspace.log("publish"),
    localrule: True
    threads: MOST_THREADS
    message:
        "Publishing the results"
    run:
        run_step(input, output, threads, log)
