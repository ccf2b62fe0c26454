package session

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"strings"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/download"
	"github.com/webhelm/webhelm/host/internal/helper"
	"github.com/webhelm/webhelm/host/internal/page/act"
	"github.com/webhelm/webhelm/host/internal/redact"
	"github.com/webhelm/webhelm/host/internal/secret"
	"github.com/webhelm/webhelm/internal/plainjson"
)

// Secrets returns the vault that all sessions share.
func (m *Manager) Secrets() *secret.Vault { return m.services.secrets }

// sessionSecrets implements helper.Secrets.
type sessionSecrets struct {
	*secret.Vault
	sessionID string
}

func (c *call) Secrets() helper.Secrets {
	return sessionSecrets{c.session.services.secrets, c.session.id}
}

func (s sessionSecrets) Use(ctx context.Context, name, origin string) (string, error) {
	return s.Vault.Use(ctx, name, origin, s.sessionID)
}

func (s sessionSecrets) UseAsLogin(ctx context.Context, name, origin, user string) (string, error) {
	return s.Vault.UseAsLogin(ctx, name, origin, user, s.sessionID)
}

// Blotter hides what the client is not to see.
func (d *Driver) Blotter() redact.Blotter { return d.session.typed.ForTraffic().Unremembered() }

// blotOutcome takes secrets out of what a helper gives back.
func (s *Session) blotOutcome(h *helper.Helper, result any, err error) (any, error) {
	secrets := s.typed.ForPage()
	if h.ReadsTraffic {
		secrets = s.typed.ForTraffic()
	}
	if secrets.Empty() {
		return result, err
	}
	if status, ok := errors.AsType[*helper.StatusError](err); ok {
		return nil, status.Rewrite(secrets.Blot)
	}
	if failure := fault.From(err); failure != nil {
		return nil, &fault.Error{Code: failure.Code, Cause: secrets.Blot(failure.Cause), Next: secrets.Blot(failure.Next)}
	}
	if h.Captures { // its result is a path, which must still lead to the file
		return result, nil
	}
	if file, ok := result.(helper.Downloaded); ok {
		return download.Renamed(file, strings.ReplaceAll(secrets.Blot(file.Filename), redact.Mark, "_"))
	}
	if value, ok := result.(act.Value); ok {
		return value.Rewrite(secrets.BlotValue), nil
	}
	encoded, err := plainjson.Marshal(result)
	if err != nil {
		return nil, err
	}
	if blotted := secrets.BlotJSON(encoded); !bytes.Equal(blotted, encoded) {
		return json.RawMessage(blotted), nil
	}
	return result, nil
}

// blot takes secrets out of the addresses and titles that a view shows.
func (v *SessionView) blot(secrets redact.Blotter) {
	v.URL = secrets.Blot(v.URL)
	for i, tab := range v.Tabs {
		v.Tabs[i].URL, v.Tabs[i].Title = secrets.Blot(tab.URL), secrets.Blot(tab.Title)
	}
}
