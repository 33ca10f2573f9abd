package jobs

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"

	"github.com/hotboard/hotboard/platform/httpapi"
)

const (
	webhookQueue    = "webhook"
	webhookTimeout  = 10 * time.Second
	webhookAttempts = 12
)

func checkWebhook(address, secret string) error {
	if address == "" {
		return nil
	}
	// No message quotes the URL, which may hold a token.
	if u, err := url.Parse(address); err != nil || u.Hostname() == "" || (u.Scheme != "http" && u.Scheme != "https") {
		return errors.New("the job webhook's URL must be an http:// or https:// URL")
	}
	if secret == "" {
		return errors.New("the job webhook needs a secret to sign its requests with")
	}
	return nil
}

// A notice is the body of a webhook request.
type notice struct {
	Type string `json:"type"`
	Run  jobRun `json:"run"`
}

// Kind implements river.JobArgs.
func (notice) Kind() string { return "webhook" }

// announceFailure queues the webhook, in the transaction that fails the run.
func (s *Scheduler) announceFailure(ctx context.Context, tx pgx.Tx, run jobRun) error {
	if s.cfg.WebhookURL == "" {
		return nil
	}
	_, err := s.river.InsertTx(ctx, tx, notice{"job.failed", run}, &river.InsertOpts{Queue: webhookQueue, MaxAttempts: webhookAttempts})
	if err != nil {
		return fmt.Errorf("queue the webhook: %w", err)
	}
	return nil
}

type webhookWorker struct {
	river.WorkerDefaults[notice]
	*Scheduler
}

// Timeout implements river.Worker.
func (webhookWorker) Timeout(*river.Job[notice]) time.Duration { return webhookTimeout }

// Work implements river.Worker.
func (w webhookWorker) Work(ctx context.Context, task *river.Job[notice]) error {
	err := w.deliver(ctx, task.Args)
	if err == nil {
		return nil
	}
	if stopping(ctx) {
		return handBack()
	}
	w.cfg.Logger.WarnContext(ctx, "job webhook not delivered",
		"job", task.Args.Run.Job, "run", task.Args.Run.ID, "attempts_left", task.MaxAttempts-task.Attempt, "error", err)
	return err
}

func (s *Scheduler) deliver(ctx context.Context, notice notice) error {
	body, err := json.Marshal(notice)
	if err != nil {
		return fmt.Errorf("encode the notice: %w", err)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.cfg.WebhookURL, bytes.NewReader(body))
	if err != nil {
		return withoutURL(err)
	}
	// Each attempt is signed anew, so that the receiver can refuse an old timestamp.
	timestamp := strconv.FormatInt(s.cfg.Now().Unix(), 10)
	mac := hmac.New(sha256.New, []byte(s.cfg.WebhookSecret))
	mac.Write(append([]byte(timestamp+"."), body...))
	request.Header.Set("Content-Type", httpapi.JSON)
	request.Header.Set("Hotboard-Timestamp", timestamp)
	request.Header.Set("Hotboard-Signature", "sha256="+hex.EncodeToString(mac.Sum(nil)))

	// A redirect would take a signed request somewhere that the operator did not name.
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if err != nil {
		return withoutURL(err)
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		return fmt.Errorf("the receiver answered with status %d", response.StatusCode)
	}
	return nil
}

func withoutURL(err error) error {
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return failure.Err
	}
	return err
}
