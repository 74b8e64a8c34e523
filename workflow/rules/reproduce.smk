workspace.begin("papers")


rule reproduce:
    """Rebuild and publish the experiments of both papers."""
    input:
        workspace.out / "reproduce.json",


rule run_experiments:
    """Run the simulations and examples of both papers."""
    input:
        settings=settings("reproduce", "seed", "replicates"),
    output:
        directory(result("papers/")),
    log:
        workspace.log("reproduce"),
    threads: MOST_THREADS
    resources:
        **REQUEST,
    message:
        "Running both papers' experiments"
    run:
        run_step(input, output, threads, log)


rule publish_experiments:
    """Move the papers' tables and figures into the results folder."""
    input:
        **workspace.publication(),
    output:
        workspace.record(),
    log:
        workspace.log("publish-papers"),
    localrule: True
    message:
        "Publishing the tables and figures"
    run:
        run_step(input, output, threads, log)


rule list_experiments:
    """Make the record of the papers a target."""
    input:
        workspace.record(),
    output:
        workspace.published(),
