# Local jobs are threads of one process, so that the libraries are imported once.
force-use-threads: true
scheduler: greedy
# A rule's settings file is new whenever its settings, files or code are, or its outputs are not
# whole. linmed holds its own lock, which ends with the process.
rerun-triggers: [mtime]
max-checksum-file-size: 0
ignore-incomplete: true
keep-incomplete: true
nolock: true
