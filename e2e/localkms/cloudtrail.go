package localkms

import (
	"cmp"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"
)

// WriteCloudTrail writes the calls to keys so far below dir, as a trail delivers them: a packed file for each region.
// A real call that is still in flight would pass for one that succeeded.
func (s *Server) WriteCloudTrail(dir string) error {
	byRegion := map[string][]any{}
	for _, call := range append(s.Calls(Match{}), s.Calls(Match{DryRun: true})...) {
		if call.KeyARN != "" {
			byRegion[call.Region] = append(byRegion[call.Region], call.cloudTrailEvent())
		}
	}
	now := time.Now().UTC()
	for region, events := range byRegion {
		name := fmt.Sprintf("%s_CloudTrail_%s_%s_local.json.gz", DefaultAccount, region, now.Format("20060102T1504Z"))
		path := filepath.Join(dir, "AWSLogs", DefaultAccount, "CloudTrail", region, now.Format("2006/01/02"), name)
		if err := writePacked(path, map[string]any{"Records": events}); err != nil {
			return err
		}
	}
	return nil
}

func (c Call) cloudTrailEvent() map[string]any {
	event := map[string]any{
		"eventVersion":      "1.08",
		"eventTime":         c.Time.UTC().Format(time.RFC3339),
		"eventSource":       "kms.amazonaws.com",
		"eventName":         c.Operation,
		"eventID":           newUUID(),
		"requestID":         c.RequestID,
		"awsRegion":         c.Region,
		"sourceIPAddress":   "127.0.0.1",
		"userIdentity":      map[string]any{"type": "IAMUser", "arn": "arn:aws:iam::" + DefaultAccount + ":user/" + c.Caller},
		"requestParameters": map[string]any{"keyId": c.KeyID},
		"responseElements":  nil,
		"resources":         []any{map[string]any{"accountId": DefaultAccount, "type": "AWS::KMS::Key", "ARN": c.KeyARN}},
	}
	if c.Error != "" || c.DryRun {
		event["errorCode"] = cmp.Or(c.Error, "DryRunOperationException")
	}
	return event
}

func writePacked(path string, content any) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	packed := gzip.NewWriter(file)
	return errors.Join(json.NewEncoder(packed).Encode(content), packed.Close(), file.Close())
}
