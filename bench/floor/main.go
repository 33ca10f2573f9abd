// Floor is the least that a Go server can do: it answers GET /NAME with the bytes that were PUT there, once.
//
// Usage: floor ADDRESS
package main

import (
	"io"
	"log"
	"net/http"
	"os"
	"strconv"
	"time"
)

func main() {
	http.HandleFunc("GET /readyz", func(http.ResponseWriter, *http.Request) {})
	http.HandleFunc("PUT /{name}", func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		length := strconv.Itoa(len(body))
		http.HandleFunc("GET "+r.URL.Path, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			w.Header().Set("Content-Length", length)
			_, _ = w.Write(body)
		})
	})
	log.Fatal((&http.Server{Addr: os.Args[1], ReadHeaderTimeout: time.Minute}).ListenAndServe())
}
