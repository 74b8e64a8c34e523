inputs: [log2ratio.tsv.gz]
samples: samples.tsv
genome: hg38
genes: genes.bed
cytobands: cytobands.txt
labels: labels.bed
phenotype: [her2_positive]
survival: ["months,relapsed"]
