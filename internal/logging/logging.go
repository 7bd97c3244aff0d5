// Package logging makes the process's one logger, and sends every library's logs to it.
package logging

import (
	"fmt"
	"io"
	"log/slog"
	"strconv"

	"github.com/go-logr/logr"
	"github.com/go-logr/zapr"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"
	"k8s.io/klog/v2"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"
)

// The formats of a log.
const (
	FormatJSON    = "json"
	FormatConsole = "console"
)

// maxVerbosity keeps client-go from logging bodies, and so Secrets, which it does from 8 on.
const maxVerbosity = 7

// New returns a logger that writes to out. The level is error, info, debug, or a
// verbosity from 0 (info) to 7.
func New(out io.Writer, level, format string) (logr.Logger, error) {
	threshold, err := parseLevel(level)
	if err != nil {
		return logr.Logger{}, err
	}
	config := zap.NewProductionEncoderConfig()
	config.EncodeTime = zapcore.ISO8601TimeEncoder
	config.EncodeDuration = zapcore.StringDurationEncoder
	config.EncodeLevel = func(l zapcore.Level, to zapcore.PrimitiveArrayEncoder) {
		zapcore.LowercaseLevelEncoder(max(l, zapcore.DebugLevel), to)
	}
	var encoder zapcore.Encoder
	switch format {
	case FormatJSON:
		encoder = zapcore.NewJSONEncoder(config)
	case FormatConsole:
		encoder = zapcore.NewConsoleEncoder(config)
	default:
		return logr.Logger{}, fmt.Errorf("the log format %q is neither %s nor %s", format, FormatJSON, FormatConsole)
	}
	return zapr.NewLogger(zap.New(zapcore.NewCore(encoder, zapcore.Lock(zapcore.AddSync(out)), threshold))), nil
}

func parseLevel(level string) (zapcore.Level, error) {
	switch level {
	case "error":
		return zapcore.ErrorLevel, nil
	case "info":
		return zapcore.InfoLevel, nil
	case "debug":
		return zapcore.DebugLevel, nil
	}
	verbosity, err := strconv.ParseInt(level, 10, 8)
	if err != nil || verbosity < 0 || verbosity > maxVerbosity {
		return 0, fmt.Errorf("the log level %q is not error, info, debug or a number from 0 to %d", level, maxVerbosity)
	}
	return zapcore.Level(-verbosity), nil
}

// Route sends the logs of controller-runtime, klog, slog and the standard log
// package to logger. Call it once, before starting what logs.
func Route(logger logr.Logger) {
	ctrllog.SetLogger(logger)
	klog.SetLoggerWithOptions(logger, klog.ContextualLogger(true))
	// This redirects the standard log package too.
	slog.SetDefault(slog.New(logr.ToSlogHandler(logger)))
}
