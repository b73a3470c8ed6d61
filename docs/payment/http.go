package main

import (
	"encoding/json"
	"log"
	"net/http"
)

func (s *service) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("POST /charges", func(w http.ResponseWriter, r *http.Request) {
		order := r.Header.Get("Idempotency-Key")
		s.handle(w, r, "charge/"+order, order, s.charge)
	})
	mux.HandleFunc("POST /charges/{order}/refund", func(w http.ResponseWriter, r *http.Request) {
		order := r.PathValue("order")
		s.handle(w, r, "refund/"+order, order, s.refund)
	})
	// These two are for tests. A service in production must not have them.
	mux.HandleFunc("POST /test/reset", s.reset)
	mux.HandleFunc("GET /test/entries", s.entries)
	return mux
}

func (s *service) handle(w http.ResponseWriter, r *http.Request, key, order string, do work) {
	p := payment{order: order}
	if err := json.NewDecoder(r.Body).Decode(&p); err != nil || order == "" {
		http.Error(w, "a request needs an order, and JSON with a customer and an amount", http.StatusBadRequest)
		return
	}
	status, err := s.once(r.Context(), key, p, do)
	if err != nil {
		fail(w, err)
		return
	}
	w.WriteHeader(status)
}

func (s *service) reset(w http.ResponseWriter, r *http.Request) {
	if _, err := s.db.ExecContext(r.Context(), firstRows); err != nil {
		fail(w, err)
	}
}

type entry struct {
	Order  string `json:"order_id"`
	Amount int    `json:"amount"`
}

func (s *service) entries(w http.ResponseWriter, r *http.Request) {
	all, err := s.allEntries(r.Context())
	if err == nil {
		err = json.NewEncoder(w).Encode(all)
	}
	if err != nil {
		fail(w, err)
	}
}

func fail(w http.ResponseWriter, err error) {
	log.Print(err)
	http.Error(w, "try again", http.StatusInternalServerError)
}
