package suite

import (
	"fmt"
	"testing"
)

var sink int

func tenSizes(b *testing.B, work func(int) int) {
	for size := 1; size <= 10; size++ {
		b.Run(fmt.Sprint("size=", size), func(b *testing.B) {
			for i := 0; i < b.N; i++ {
				sink = work(size)
			}
		})
	}
}

func BenchmarkHash(b *testing.B)  { tenSizes(b, Hash) }
func BenchmarkSort(b *testing.B)  { tenSizes(b, Sort) }
func BenchmarkCount(b *testing.B) { tenSizes(b, Count) }
func BenchmarkJoin(b *testing.B)  { tenSizes(b, Join) }
