package stats

// PassAt is the chance that at least one of k attempts passes, when those are drawn from some of which a number passed.
// Its mean over cases is the unbiased estimator of Chen et al. (2021).
func PassAt(k, attempts, passed int) float64 {
	allFail := 1.0
	for i := range min(k, attempts) {
		allFail *= float64(max(attempts-passed-i, 0)) / float64(attempts-i)
	}
	return 1 - allFail
}
