package triage

// WithBudget returns options under which a short log is long enough to be run in groups.
func WithBudget(operations int) Options { return Options{budget: operations} }
