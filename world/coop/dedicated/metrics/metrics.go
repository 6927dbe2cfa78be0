// Package metrics shows a dedicated host to Prometheus, and answers health checks. See docs/server.md.
package metrics

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/hinterland/hinterland/world/coop"
	"github.com/hinterland/hinterland/world/coop/dedicated"
)

// stuckAfter is how long a host may go without a Status and still be healthy.
const stuckAfter = 10 * time.Second

// Server is a [dedicated.Monitor] that serves three paths over HTTP, to anyone who can reach it:
//
//	/metrics  the figures
//	/healthz  200 if the host can save, or as a standby can take over; otherwise 503
//	/readyz   the same, but 503 unless it is hosting
type Server struct {
	// Registry takes the game's own metrics too.
	Registry *prometheus.Registry

	http     *http.Server
	listener net.Listener
	frames   prometheus.Histogram
	commits  prometheus.Observer
	grants   prometheus.Observer

	mu       sync.Mutex
	status   dedicated.Status
	statusAt time.Time
}

var _ dedicated.Monitor = (*Server)(nil)

// Listen starts a Server on a TCP address, such as 127.0.0.1:9420.
func Listen(addr string) (*Server, error) {
	listener, err := net.Listen("tcp", addr)
	if err != nil {
		return nil, fmt.Errorf("serve metrics: %w", err)
	}
	s := &Server{Registry: prometheus.NewRegistry(), listener: listener}
	s.register()
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(s.Registry, promhttp.HandlerOpts{MaxRequestsInFlight: 8}))
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { s.answer(w, false) })
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, _ *http.Request) { s.answer(w, true) })
	s.http = &http.Server{Handler: mux, ReadTimeout: 10 * time.Second, WriteTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute}
	go func() { _ = s.http.Serve(listener) }() // it returns when the server is closed
	return s, nil
}

// Addr returns the address that it listens on.
func (s *Server) Addr() string { return s.listener.Addr().String() }

// Close stops serving.
func (s *Server) Close() error { return s.http.Close() }

func (s *Server) register() {
	buckets := prometheus.ExponentialBuckets(0.001, 2, 14)
	s.frames = prometheus.NewHistogram(prometheus.HistogramOpts{Name: "hinterland_frame_seconds", Help: "How long a frame takes.", Buckets: buckets})
	requests := prometheus.NewHistogramVec(prometheus.HistogramOpts{
		Name: "hinterland_request_seconds", Help: "The time from a request's arrival to its answer.", Buckets: buckets,
	}, []string{"request"})
	s.commits, s.grants = requests.WithLabelValues("commit"), requests.WithLabelValues("grant")
	s.Registry.MustRegister(s.frames, requests, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))

	type status = dedicated.Status
	read := func(figure func(status) int64) func() float64 {
		return func() float64 {
			s.mu.Lock()
			defer s.mu.Unlock()
			return float64(figure(s.status))
		}
	}
	gauge := func(name, help string, figure func(status) int64) {
		s.Registry.MustRegister(prometheus.NewGaugeFunc(prometheus.GaugeOpts{Name: "hinterland_" + name, Help: help}, read(figure)))
	}
	counter := func(name, help string, figure func(status) int64) {
		s.Registry.MustRegister(prometheus.NewCounterFunc(prometheus.CounterOpts{Name: "hinterland_" + name + "_total", Help: help}, read(figure)))
	}
	gauge("hosting", "1 while guests can join, and 0 on a standby.", func(s status) int64 { return oneIf(s.Hosting) })
	gauge("healthy", "1 if /healthz answers 200.", func(status) int64 { return oneIf(s.trouble() == nil) })
	gauge("players", "Players in the session.", func(s status) int64 { return int64(s.Players) })
	gauge("max_players", "The cap on players.", func(s status) int64 { return int64(s.MaxPlayers) })
	gauge("standbys", "Hosts that wait to take over from this one.", func(s status) int64 { return int64(s.Standbys) })
	counter("terms", "Times that this process has begun to host.", func(s status) int64 { return int64(s.Terms) })
	counter("save_failures", "Times that the store has failed.", func(s status) int64 { return int64(s.SaveFailures) })
	counter("handovers", "Groups that passed straight to a visitor.", func(s status) int64 { return int64(s.Handovers) })
	counter("transfers", "Items and actions that went from one owner to another.", func(s status) int64 { return int64(s.Transfers) })
	counter("sent_bytes", "Bytes sent to guests.", func(s status) int64 { return int64(s.BytesSent) })
	counter("received_bytes", "Bytes received from guests.", func(s status) int64 { return int64(s.BytesReceived) })
}

func oneIf(b bool) int64 {
	if b {
		return 1
	}
	return 0
}

// trouble says nothing of the store's own error, which names its address. The log has that. The caller holds mu.
func (s *Server) trouble() error {
	switch {
	case s.statusAt.IsZero():
		return errors.New("starting")
	case s.status.Err != nil:
		return errors.New("the store is failing")
	case time.Since(s.statusAt) > stuckAfter:
		return errors.New("stuck")
	}
	return nil
}

func (s *Server) answer(w http.ResponseWriter, mustHost bool) {
	s.mu.Lock()
	trouble, hosting := s.trouble(), s.status.Hosting
	s.mu.Unlock()
	switch {
	case trouble != nil:
		http.Error(w, trouble.Error(), http.StatusServiceUnavailable)
	case hosting:
		fmt.Fprintln(w, "hosting")
	case mustHost:
		http.Error(w, "standing by", http.StatusServiceUnavailable)
	default:
		fmt.Fprintln(w, "standing by")
	}
}

// Status implements [dedicated.Monitor].
func (s *Server) Status(status dedicated.Status) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.status, s.statusAt = status, time.Now()
}

// Frame implements [dedicated.Monitor].
func (s *Server) Frame(took time.Duration) { s.frames.Observe(took.Seconds()) }

// Served implements [dedicated.Monitor].
func (s *Server) Served(t coop.Timing) {
	if t.Commit {
		s.commits.Observe(t.Took.Seconds())
	} else {
		s.grants.Observe(t.Took.Seconds())
	}
}
