package main

import (
	"maps"
	"slices"
	"testing"
)

// expectTargets checks that met meets a row's targets, and that each figure of missed alone spoils that.
func expectTargets(t *testing.T, row string, met, missed figures) {
	t.Helper()
	allMet := func(f figures) bool {
		return !slices.ContainsFunc(rows[row].judge(f), func(l line) bool { return !l.Met })
	}
	if !allMet(met) {
		t.Errorf("%s: %v should meet the target", row, met)
	}
	for name, value := range missed {
		worse := maps.Clone(met)
		worse[name] = value
		if allMet(worse) {
			t.Errorf("%s: %s=%g should miss the target", row, name, value)
		}
	}
}

func TestEachFigureCanMissItsTarget(t *testing.T) {
	for row, limits := range map[string]struct{ met, missed figures }{
		"backlog": {
			figures{"of_limit": 0.8, "of_ca_issuer": 1.01, "peer_per_s": 20, "of_peer": 1.01, "baseline_per_s": 200, "cpu_of_baseline": 0.85, "other_issuer_of_backlog": 0.05},
			figures{"of_limit": 0.79, "of_ca_issuer": 1, "of_peer": 1, "cpu_of_baseline": 0.86, "other_issuer_of_backlog": 0.051},
		},
		"cost":    {figures{"kms_calls": 1, "status_writes": 1}, figures{"kms_calls": 1.001, "status_writes": 0.999, "other_api_calls": 0.001}},
		"latency": {figures{"p99_of_floor": 2}, figures{"p99_of_floor": 2.01}},
		"quota":   {figures{"used": 0.9, "throttled": 0.049}, figures{"used": 0.89, "throttled": 0.05, "failed": 1}},
		"memory":  {figures{"peak_mib": 64, "of_empty": 1.25}, figures{"peak_mib": 64.1, "of_empty": 1.26}},
		"growth": {
			figures{"large": 20000, "small": 2000, "slowdown": 1.2, "large_peak_mib": 64, "small_peak_mib": 64, "large_new_request_s": 10},
			figures{"slowdown": 1.21, "large_peak_mib": 64.1, "small_peak_mib": 64.1, "large_new_request_s": 10.1},
		},
		"scale": {
			figures{"key_cpu_growth": 1.2, "issuer_cpu_growth": 1.2, "large_peak_mib": 80},
			figures{"key_cpu_growth": 1.21, "issuer_cpu_growth": 1.21, "large_peak_mib": 80.1},
		},
		"idle": {figures{"most_kms_calls": 1}, figures{"writes": 1, "most_kms_calls": 2}},
	} {
		expectTargets(t, row, limits.met, limits.missed)
	}
}

func TestMedianIsTakenFigureByFigureAndHidesNoFailure(t *testing.T) {
	got := medians([]figures{{"a": 9, "b": 5, "failed": 0}, {"a": 1, "b": 6, "failed": 40}, {"a": 2, "b": 4, "failed": 0}}, rows["quota"].worst...)
	if want := (figures{"a": 2, "b": 5, "failed": 40}); !maps.Equal(got, want) {
		t.Errorf("the medians are %v, expected %v", got, want)
	}
}
