// Package suite has four kinds of work, of which the benchmarks try ten sizes each.
package suite

import (
	"sort"
	"strconv"
	"strings"
)

// ROUNDS sets the work of one benchmark only.
const ROUNDS = 20000

// Hash does arithmetic.
func Hash(size int) int {
	rounds := 3000 * size
	if size == 5 {
		rounds = ROUNDS
	}
	hash := 1
	for i := 0; i < rounds; i++ {
		hash = (hash*31 + i) ^ (hash >> 7)
	}
	return hash
}

// Sort branches.
func Sort(size int) int {
	numbers := make([]int, 100*size)
	for i := range numbers {
		numbers[i] = i * 7919 % 1009
	}
	sort.Ints(numbers)
	return numbers[0]
}

// Count fills a map.
func Count(size int) int {
	counts := map[int]int{}
	for i := 0; i < 200*size; i++ {
		counts[i*7919%1009]++
	}
	return len(counts)
}

// Join makes garbage.
func Join(size int) int {
	var words []string
	for i := 0; i < 100*size; i++ {
		words = append(words, strconv.Itoa(i*7919))
	}
	return len(strings.Join(words, " "))
}
