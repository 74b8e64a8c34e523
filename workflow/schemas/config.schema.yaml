$schema: https://json-schema.org/draft/2020-12/schema
description: >-
  Every linmed setting. The command-line options, the file that `linmed init` writes and
  config/README.md are all made from this one.
type: object
additionalProperties: false
$defs:
  file: &file
    type: [string, "null"]
    format: file
    default: null
  files: &files
    type: array
    items: {type: string}
    format: file
    default: []
properties:
  inputs:
    <<: *files
    format: source
    description: Files, folders, URLs or GEO accessions that hold the arrays.
  out:
    type: string
    format: folder
    default: results
    description: The folder for the results.
  samples:
    <<: *file
    description: A sample sheet, with sources, sex, dye swaps, exclusions and phenotypes.
  genome:
    enum: [hg16, hg17, hg18, hg19, hg38, null]
    default: null
    description: The probes' genome build. Its genes and cytobands are fetched unless given.
  lift_to:
    enum: [hg16, hg17, hg18, hg19, hg38, null]
    default: null
    description: Move every input to this build, on which genes, cytobands and regions must be.
  chains:
    type: [string, "null"]
    format: folder
    default: null
    description: A folder of chain files under UCSC's names. Unless set, they are fetched.
  genes:
    <<: *file
    description: Genes as BED, refFlat, refGene, GTF or GFF3.
  cytobands:
    <<: *file
    description: Cytobands as a UCSC cytoBand table.
  labels:
    <<: *file
    description: Known gains and losses as BED, for the ROC diagnostics.
  phenotype:
    type: array
    items: {type: string}
    default: []
    description: Columns of the sheet, of classes or numbers, to test every change against.
  survival:
    type: array
    items: {type: string, pattern: "^[^,]+,[^,]+$"}
    default: []
    description: Columns of the sheet as TIME,EVENT, to test every change against.
  adjust:
    type: array
    items: {type: string}
    default: []
    description: Covariates of those tests, each a column of the sheet or `burden`.
  gene_lists:
    <<: *files
    description: Files of gene symbols, each counted by state and π.
  exclude:
    <<: *file
    description: Regions as BED, such as germline variants, in which no peak is sought.
  pi:
    type: array
    items: {type: number, exclusiveMinimum: 0, maximum: 1}
    minItems: 1
    maxItems: 100
    default: [0.2, 0.4, 0.6, 0.8, 1.0]
    description: The carrier shares π at which the linear median is turned into copy numbers.
  min_share:
    type: number
    exclusiveMinimum: 0
    maximum: 1
    default: 0.2
    description: The share of samples that must carry a change for it to count as shared.
  fdr:
    type: number
    exclusiveMinimum: 0
    exclusiveMaximum: 1
    default: 0.05
    description: The false-discovery rate of calls and peaks.
  normalise:
    enum: [ploidy, mode, median, none]
    default: ploidy
    description: The level of each sample that counts as neutral.
  power:
    type: boolean
    default: true
    description: Plant changes in the cohort's own noise to measure what it could have found.
  seed:
    type: integer
    minimum: 0
    default: 1
    description: The seed of every bootstrap, simulation and planted change.
  replicates:
    type: [integer, "null"]
    minimum: 10
    maximum: 100000
    default: null
    description: For `linmed reproduce`, a cap on the replicates. Unless set, the papers' counts.
  scale:
    enum: [log2, log10, ln, ratio, copies, null]
    default: null
    description: The scale of the values, for files that do not settle it.
  value_column:
    type: [string, "null"]
    default: null
    description: "The column of values: a heading, several as A,B, two alleles as A+B, or * for all."
  sample_column:
    type: [string, "null"]
    default: null
    description: The column that names each row's sample, for tables that do not settle it.
  unlisted:
    enum: [neutral, missing, null]
    default: null
    description: What the gaps of a SEG file mean, where the file does not settle it.
  position_unit:
    enum: [bp, kb, Mb, null]
    default: null
    description: The unit of the positions, for files that do not settle it.
  test_channel:
    enum: [cy5, cy3, ch1, ch2, null]
    default: null
    description: The dye, or the GEO channel, of the test DNA, for files that do not settle it.
  probe_map:
    <<: *file
    description: A table of probe positions, for files that have none.
  cache:
    type: [string, "null"]
    format: folder
    default: null
    description: The folder for downloads. Unless set, it is linmed's folder in the user's cache.
  geo_url:
    type: string
    default: https://ftp.ncbi.nlm.nih.gov/geo
    description: The GEO file server, or a mirror of it.
  geo_query_url:
    type: string
    default: https://www.ncbi.nlm.nih.gov/geo/query/acc.cgi
    description: The GEO service that returns single records.
  ucsc_url:
    type: string
    default: https://hgdownload.soe.ucsc.edu/goldenPath
    description: The UCSC download server, or a mirror of it.
