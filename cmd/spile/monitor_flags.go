package main

import (
	"io"
	"log/slog"

	"github.com/spile-hq/spile/server/retention"
)

// monitorFlags are the settings of the log and of retention.
type monitorFlags struct {
	LogFormat string `env:"SPILE_LOG_FORMAT" enum:"text,json," default:"" placeholder:"text|json" help:"The form of the log on standard error. Default: text."`
	LogLevel  string `env:"SPILE_LOG_LEVEL" enum:"debug,info,warn,error," default:"" placeholder:"debug|info|warn|error" help:"The least that is logged. Default: info."`

	KeepRuns     retention.Days `env:"SPILE_KEEP_RUNS" placeholder:"DAYS" help:"Delete runs, with their receipts and logs, after a time such as 400d. Default: forever."`
	KeepLogs     retention.Days `env:"SPILE_KEEP_LOGS" placeholder:"DAYS" help:"The same for their logs alone. Default: forever."`
	KeepRejected retention.Days `env:"SPILE_KEEP_REJECTED" placeholder:"DAYS" help:"The same for the rejected rows of dry runs. Default: 30d."`
	KeepStaged   retention.Days `env:"SPILE_KEEP_STAGED" placeholder:"DAYS" help:"The same for staged files that were never published. Default: 7d."`
}

var logLevels = map[string]slog.Level{"debug": slog.LevelDebug, "info": slog.LevelInfo, "warn": slog.LevelWarn, "error": slog.LevelError}

func (f monitorFlags) logger(w io.Writer) *slog.Logger {
	options := &slog.HandlerOptions{Level: logLevels[f.LogLevel]}
	if f.LogFormat == "json" {
		return slog.New(slog.NewJSONHandler(w, options))
	}
	return slog.New(slog.NewTextHandler(w, options))
}

func (f monitorFlags) policy() retention.Policy {
	return retention.Policy{Runs: f.KeepRuns, Logs: f.KeepLogs, Rejected: f.KeepRejected, Staged: f.KeepStaged}
}
