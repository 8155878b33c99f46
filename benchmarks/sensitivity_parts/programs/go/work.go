// Counts made-up words and ranks them. Every round is as much work as any other.
package main

import (
	"sort"
	"strconv"
	"strings"
	"time"
)

// These are variables, so that the machine code does not depend on their values.
var ROUNDS = 1000
var PAUSE_MS = 0

func run() int {
	time.Sleep(time.Duration(PAUSE_MS) * time.Millisecond)
	checksum := 0
	for number := 0; number < ROUNDS; number++ {
		checksum += len(ranking(number))
	}
	return checksum
}

func ranking(state int) string {
	counts := map[string]int{}
	for i := 0; i < 200; i++ {
		state = (state*75 + 74) % 65537
		counts["word-"+strconv.Itoa(state%97)]++
	}
	var lines []string
	for word, count := range counts {
		lines = append(lines, strconv.Itoa(count)+" "+strings.ToUpper(word))
	}
	sort.Strings(lines)
	return strings.Join(lines, "\n")
}
