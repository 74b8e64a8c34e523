# The settings for `snakemake --cores all` in a clone. README.md, beside this file, lists them all.
# Paths start from the folder in which you run Snakemake.
# Until `inputs` or `samples` is set, the workflow analyses the demo cohort.

out: results

# inputs: [arrays]
# samples: samples.tsv

# genome: hg19
# genes: genes.bed
# cytobands: cytoBand.txt

# labels: known_regions.bed
# phenotype: [her2_positive]
# survival: ["months,relapsed"]
# adjust: [burden]

# pi: [0.2, 0.4, 0.6, 0.8, 1.0]
# min_share: 0.2
# fdr: 0.05
