"""The colours of every figure and of the page, and the names in their legends.

The hues are Okabe and Ito's, which readers with any common colour blindness can tell apart.
"""

GAIN, LOSS = "#d55e00", "#0072b2"
INK, MUTED, RULE, WASH = "#1c2530", "#5f6b78", "#d5dae0", "#f3f5f7"
CALLS = {"gain": GAIN, "loss": LOSS}
# Carrier states -2 to 2, from a deep loss to an amplification. 0 is transparent, so that
# chromosome borders can lie under the calls and hide none.
STATES = ("#003a66", "#4f9ccb", "#ffffff00", "#ea8d45", "#8f2a00")
STATE_NAMES = ("deep loss", "loss", "neutral", "gain", "amplification")
# The rest avoid the hues of gain and loss, which mean nothing else anywhere.
CLASSES = ("#009e73", "#cc79a7", "#414a56", "#d9c21a", "#7b52ab", "#98a1ad", "#8fd3bd", "#6b7d1e")
SHADES = ("#b5dfd0", "#00694d")  # a number's lower and upper half
CHOSEN = "#b0189c"  # the sample that the reader chose
MODELS = {"esbn": "#009e73", "binormal": "#cc79a7", "empirical": INK}
MODEL_NAMES = {"esbn": "ESBN", "binormal": "Binormal", "empirical": "Empirical"}
SCORE_NAMES = {"adaptive": "Adaptive caller", "median": "Linear median"}
# Giemsa stains from pale to dark, then the centromere.
STAINS = {
    "gneg": "#eef0f3",
    "stalk": "#dfe3e8",
    "gpos25": "#c3c9d1",
    "gvar": "#b3bac4",
    "gpos50": "#98a1ad",
    "gpos75": "#6c7683",
    "gpos100": "#414a56",
    "acen": "#cc79a7",
}
