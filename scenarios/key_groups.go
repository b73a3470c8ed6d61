package scenarios

import "slices"

// KeyGroup is the keys of a design that answer one question.
type KeyGroup struct {
	Name string
	Keys []string
}

var keyGroups = []KeyGroup{
	{"Framework and protocol", []string{PresetKey, "protocol", orchestratorKey, "saga_log", "patience"}},
	{"Messages", []string{"transport", "publish", "poll", "delivery", "redeliver", "ordering", "latency", "jitter", MaxDelayKey}},
	{"Duplicates", []string{"dedup", "dedup_ttl"}},
	{"Timeouts and retries", []string{"timeout", "retries", "exhausted", "backoff", "backoff_max", "deadline"}},
	{"Undoing and recovery", []string{"barrier", "undo_unknown", "undo_refused", "undo_order", "recovery_retries", "give_up", "reconcile"}},
	{"Transactions", []string{IsolationKey}},
}

// KeyGroups has each key once, in the order in which a person reads them.
func KeyGroups() []KeyGroup { return slices.Clone(keyGroups) }
