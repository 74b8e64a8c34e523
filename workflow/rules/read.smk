CHAINS = [workspace.path("chains")] if config["lift_to"] and not config["chains"] else []
SOURCES = {name: config[name] for name in (*READING, "samples")}
SOURCES |= {"files": workspace.files, "inputs": bool(config["inputs"])}


if DOWNLOADS:

    rule fetch_inputs:
        """Download arrays, genes and cytobands, on this host: nodes often have no network."""
        input:
            settings=settings(
                "fetch",
                *("genome", "lift_to", "genes", "cytobands"),
                *("cache", "geo_url", "geo_query_url", "ucsc_url"),
                remote=workspace.remote,
            ),
        output:
            directory(DOWNLOADS[0]),
        log:
            workspace.log("fetch"),
        localrule: True
        message:
            "Fetching what is not on disk"
        run:
            run_step(input, output, threads, log)


scattergather:
    linmed_batches=batch_count(workspace.files, workspace.remote),


rule read_arrays:
    """Parse and segment a batch of files, into a cache that knows each by its content."""
    input:
        DOWNLOADS,
        settings=settings("read", batches=scatter.linmed_batches("{scatteritem}"), **SOURCES),
    output:
        table("batches/{scatteritem}"),
    log:
        workspace.log("read-{scatteritem}"),
    threads: MOST_THREADS
    resources:
        **REQUEST,
    message:
        "Reading arrays, batch {wildcards.scatteritem}"
    run:
        run_step(input, output, threads, log, wildcards.scatteritem)


BATCHES = gather.linmed_batches(table("batches/{scatteritem}"))


if CHAINS:

    rule fetch_chains:
        """Download the chains that lift the arrays, now that their builds are known."""
        input:
            BATCHES,
            DOWNLOADS,
            settings=settings("fetch_chains", "genome", "lift_to", "cache", "ucsc_url", **SOURCES),
        output:
            directory(CHAINS[0]),
        log:
            workspace.log("fetch_chains"),
        localrule: True
        message:
            "Fetching chain files"
        run:
            run_step(input, output, threads, log)


COHORT = workspace.path("cohort")


rule prepare_samples:
    """Centre, segment and check each new sample, and join all into a cohort."""
    input:
        BATCHES,
        DOWNLOADS,
        CHAINS,
        settings=settings(
            "prepare",
            *("normalise", "genome", "lift_to", "genes", "cytobands"),
            chain_files=chain_files(config),
            **SOURCES,
        ),
    output:
        directory(COHORT),
        result("qc.tsv"),
    log:
        workspace.log("prepare"),
    group:
        "cohort"
    threads: MOST_THREADS
    resources:
        **REQUEST,
    message:
        "Centring, segmenting and checking samples"
    run:
        run_step(input, output, threads, log)
