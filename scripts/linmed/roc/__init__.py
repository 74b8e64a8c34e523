"""ROC curves of any score: the epsilon-skew-binormal model, the binormal and the empirical."""
