package main

import "testing"

func TestInventoryRowsCanMissTheirTargets(t *testing.T) {
	expectTargets(t, "certificates",
		figures{"peak_mib": 64, "kms_calls": 1, "status_writes": 1},
		figures{"peak_mib": 64.1, "idle_writes": 1, "kms_calls": 1.01, "other_api_calls": 0.01, "hasty_counts": 1})
	expectTargets(t, "compromise", figures{"of_bare": 1.2}, figures{"of_bare": 1.21})
}

// Only what a slow machine cannot change is judged here.
func TestInventoryRowsRunAtTheirSmallestSize(t *testing.T) {
	for name, measured := range map[string][]string{
		"certificates": {"peak_mib", "kms_calls", "status_writes"},
		"compromise":   {"bare_s", "reissue_s"},
	} {
		got := measure(t, settings{Rows: []string{name}, Scale: 0.001})[name][0]
		if got["certificates"] != 10 || got["idle_writes"] != 0 {
			t.Errorf("%s: expected 10 Certificates and no write while idle, got %v", name, got)
		}
		for _, figure := range measured {
			if !(got[figure] > 0) {
				t.Errorf("%s: %s was not measured: %v", name, figure, got)
			}
		}
	}
}
