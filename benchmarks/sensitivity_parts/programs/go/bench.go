package main

import (
	"fmt"
	"time"
)

func main() {
	started := time.Now()
	checksum := run()
	fmt.Printf("METRIC seconds=%.6f\n", time.Since(started).Seconds())
	fmt.Println("checksum", checksum)
}
