package main

import "testing"

func TestRevocationCanMissItsTargets(t *testing.T) {
	expectTargets(t, "revocation", figures{"p50_of_floor": 2, "flood_signatures": 20}, figures{"p50_of_floor": 2.01, "flood_signatures": 21})
}

func TestStoredRevocationsCanMissTheirTarget(t *testing.T) {
	expectTargets(t, "stored-revocations", figures{"refused_growth": 1.5}, figures{"refused_growth": 1.51})
}
