package openhub

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/sap/abap"
	"github.com/spile-hq/spile/server/sap/rfc"
)

const (
	statusModule = "RSB_API_OHS_REQUEST_SETSTATUS"
	// shownLength is how much of a message BW's monitor shows.
	shownLength = 200

	firstPause, longestPause = 50 * time.Millisecond, 3 * time.Second
)

// ErrNoPackage says that a request with rows came without any. It is locked, or else overwritten.
var ErrNoPackage = errors.New("SAP sent no package")

// SetGreen tells BW that a request of a third-party destination has arrived, which lets the next one start.
func (s *Service) SetGreen(ctx context.Context, id ID, message string, lockWait time.Duration) error {
	return s.setStatus(ctx, id, "G", message, lockWait)
}

// SetRed tells BW that a request has not arrived, which keeps its rows from being overwritten.
func (s *Service) SetRed(ctx context.Context, id ID, message string, lockWait time.Duration) error {
	return s.setStatus(ctx, id, "R", message, lockWait)
}

func (s *Service) setStatus(ctx context.Context, id ID, status, message string, lockWait time.Duration) error {
	text := []rune(message)
	for text = text[:min(len(text), shownLength)]; abap.UTF16Len(string(text)) > shownLength; {
		text = text[:len(text)-1]
	}
	input := abap.Struct{"REQUESTID": abap.Scalar(id), "STATUS": abap.Scalar(status), "MESSAGE": abap.Scalar(text)}
	return outwaitLock(ctx, id, lockWait, func() error {
		_, err := s.client.Invoke(ctx, statusModule, input)
		return err
	})
}

// outwaitLock repeats a call that BW refuses or that gets no answer. Which message means a lock is
// unconfirmed, so any counts. The waiting is done here and not in SAP, where it would hold a work process.
func outwaitLock(ctx context.Context, id ID, limit time.Duration, call func() error) error {
	giveUp := time.Now().Add(limit)
	for pause := firstPause; ; pause = min(2*pause, longestPause) {
		err := call()
		lost := rfc.Is(err, rfc.Network) && !errors.Is(err, rfc.ErrTimeLimit)
		if ctx.Err() != nil || !lost && !rfc.Is(err, rfc.Returned) && !errors.Is(err, ErrNoPackage) {
			return err
		}
		if !time.Now().Before(giveUp) {
			if lost {
				return err
			}
			return &connector.Error{
				Origin: connector.InSource, Passing: true, Err: fmt.Errorf("BW still refuses request %s after %s: %w", id, limit, err),
				Advice: "See in BW's monitor whether the request is still being written, and in SM12 whether it is locked.",
			}
		}
		if err := connector.Sleep(ctx, pause); err != nil {
			return err
		}
	}
}
