// Pushes with Go's client, which sends protobuf. Its arguments are the URL and the password.
package main

import (
	"log"
	"os"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/push"
)

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func main() {
	rows := prometheus.NewCounter(prometheus.CounterOpts{Name: "copied_total"})
	rows.(prometheus.ExemplarAdder).AddWithExemplar(7, prometheus.Labels{"trace": "a"})
	sizes := prometheus.NewHistogram(prometheus.HistogramOpts{
		Name: "sizes", Buckets: []float64{1, 1e6}, NativeHistogramBucketFactor: 1.1})
	sizes.Observe(3)
	waits := prometheus.NewSummary(prometheus.SummaryOpts{
		Name: "waits", Objectives: map[float64]float64{0.5: 0.05}})
	waits.Observe(2)
	to := func(path string) *push.Pusher {
		return push.New(os.Args[1], "golang").Grouping("path", path).BasicAuth("job", os.Args[2])
	}
	must(to("/var/db").Collector(rows).Collector(sizes).Push())
	must(to("/var/db").Collector(waits).Add())
	must(to("").Collector(rows).Push())
	must(to("").Delete())
}
