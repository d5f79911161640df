package operations

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"net/url"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
)

// prometheus is the URL of a real Prometheus.
type prometheus string

// startPrometheus scrapes the controller as the chart's ServiceMonitor would, but more often.
func startPrometheus(env *harness.Env) prometheus {
	t := env.T
	t.Helper()
	dir, address := harness.TempDir(t), harness.FreeAddress(t)
	config := fmt.Sprintf("scrape_configs: [{job_name: kms-issuer, scrape_interval: 1s, honor_labels: true, static_configs: [{targets: [%q]}]}]",
		strings.TrimPrefix(env.Controller.MetricsURL, "http://"))
	cmd := exec.Command(harness.Tool(t, "prometheus"), "--web.listen-address="+address,
		"--config.file="+harness.WriteFile(t, dir, "prometheus.yaml", []byte(config)), "--storage.tsdb.path="+filepath.Join(dir, "data"))
	cmd.Env = []string{}
	server := prometheus("http://" + address)
	harness.StartProcess(t, cmd, filepath.Join(dir, "prometheus.log")).WaitUntil(t, "Prometheus to scrape", func() error {
		_, err := server.legends("kms_issuer_leader == 1", "")
		return err
	})
	return server
}

var legendLabel = regexp.MustCompile(`{{(\w+)}}`)

// legends runs a query, and gives each value by the name that Grafana would show for it. No data is an error.
func (p prometheus) legends(query, format string) (map[string]float64, error) {
	// The range is long, so that a stall cannot push the test's requests out of it.
	body, err := harness.HTTPGet(string(p) + "/api/v1/query?query=" + url.QueryEscape(strings.ReplaceAll(query, "$__rate_interval", "10m")))
	if err != nil {
		return nil, err
	}
	var reply struct {
		Data struct {
			Result []struct {
				Metric map[string]string
				Value  [2]any
			}
		}
	}
	if err := json.Unmarshal([]byte(body), &reply); err != nil {
		return nil, err
	}
	values := map[string]float64{}
	for _, sample := range reply.Data.Result {
		if value, err := strconv.ParseFloat(fmt.Sprint(sample.Value[1]), 64); err == nil && !math.IsNaN(value) && !math.IsInf(value, 0) {
			values[legendLabel.ReplaceAllStringFunc(format, func(label string) string { return sample.Metric[strings.Trim(label, "{}")] })] = value
		}
	}
	if len(values) == 0 {
		return nil, errors.New("no data")
	}
	return values, nil
}

type dashboardPanel struct {
	Type, Title string
	Targets     []struct{ Expr, LegendFormat string }
}

func dashboardPanels(t *testing.T) []dashboardPanel {
	t.Helper()
	objects, err := harness.RenderChart(t, harness.Release, "grafanaDashboard: {enable: true}")
	harness.Must(t, err)
	var dashboard struct{ Panels []dashboardPanel }
	harness.Must(t, json.Unmarshal([]byte(objects["ConfigMap/kms-issuer-dashboard"].Str("data.kms-issuer.json")), &dashboard))
	return dashboard.Panels
}

func TestEveryDashboardPanelShowsWhatHappened(t *testing.T) {
	env := harness.Exclusive(t, harness.Options{})
	server := startPrometheus(env)

	env.KeyOfKMSKey(env.ApplyKMSKey("$NS"))
	key := env.ReplicatedKey("alias/$NS-replicated")
	env.WaitReady(env.Issuer("ca", key.ARN, harness.FailingOver, "{duration: 1000h, renewBefore: 999h, crl: {lifetime: 100h}, rotation: {overlap: 10h}}").Ref())
	env.WaitNotReady(env.Issuer("keyless", "alias/$NS-missing").Ref(), "")
	env.Workloads("ca", "old")
	env.StageRotation("kmsissuer/ca", env.ReplicatedKey("alias/$NS-next"))
	env.Workloads("ca", "new")
	env.ExpectRequestWaits("waiting", "keyless")
	// A rate needs a sample from before the requests that it counts.
	harness.Eventually(t, "a scrape", func() error {
		_, err := server.legends(`kms_issuer_kms_request_duration_seconds_count{operation="Sign"}`, "")
		return err
	})
	env.LoseRegion(key, harness.OwnRegion)
	env.ExpectSignedIn("moved", key, harness.SecondRegion)

	const hour, aboveZero, unbounded = 3600, math.SmallestNonzeroFloat64, math.MaxFloat64
	issuer := "KMSIssuer " + env.Namespace + "/ca"
	expected := map[string]struct {
		legend      string
		least, most float64
	}{
		"Leaders":                     {"Leaders", 1, 1},
		"Issuers not Ready":           {"Issuers not Ready", 1, 1},
		"Blocked changes":             {"Blocked changes", 0, 0},
		"Keys not Ready":              {"Keys not Ready", 0, 0},
		"Untrusted certificates":      {"Untrusted certificates", 0, 0},
		"Clock skew in seconds":       {"Clock skew in seconds", 0, 30},
		"Time until a CA expires":     {issuer, 998 * hour, 1000 * hour},
		"Time until a CRL expires":    {issuer, 99 * hour, 100 * hour},
		"Time until a new root signs": {issuer, 9 * hour, 10*hour + 1},
		"Certificates up to date":     {issuer, 0.66, 0.67},
		"Certificates left to move":   {issuer, 1, 1},
		"Requests a second":           {"issued", aboveZero, unbounded},
		"Signing latency":             {"median", aboveZero, unbounded},
		"Backlog":                     {"requests", 1, 1},
		"KMS latency":                 {"Sign", aboveZero, unbounded},
		"KMS errors a second":         {"unavailable", aboveZero, unbounded},
		"Signing region":              {issuer + " in " + harness.SecondRegion, 1, 1},
	}
	for _, panel := range dashboardPanels(t) {
		if panel.Type == "row" {
			continue
		}
		want, isKnown := expected[panel.Title]
		if !isKnown {
			t.Fatalf("say what the panel %q should show", panel.Title)
		}
		delete(expected, panel.Title)
		harness.Eventually(t, fmt.Sprintf("the panel %q to show %+v", panel.Title, want), func() error {
			shown := map[string]float64{}
			for _, target := range panel.Targets {
				values, err := server.legends(target.Expr, target.LegendFormat)
				if err != nil {
					return fmt.Errorf("%s: %w", target.Expr, err)
				}
				maps.Copy(shown, values)
			}
			if value, found := shown[want.legend]; !found || value < want.least || value > want.most {
				return fmt.Errorf("it shows %v", shown)
			}
			return nil
		})
	}
	if len(expected) > 0 {
		t.Errorf("the dashboard lacks %v", expected)
	}
}
