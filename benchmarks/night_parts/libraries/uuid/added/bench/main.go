// Derives, prints, stores and reads back seeded ids, in many rounds. With `fresh`, each round has names of its own.
package main

import (
	"fmt"
	"math/rand"
	"os"
	"strconv"

	"github.com/google/uuid"
)

const rounds = 80
const names = 1000

func must(err error) {
	if err != nil {
		panic(err)
	}
}

func throughJSON(id uuid.UUID) uuid.UUID {
	encoded, err := uuid.NullUUID{UUID: id, Valid: true}.MarshalJSON()
	must(err)
	var decoded uuid.NullUUID
	must(decoded.UnmarshalJSON(encoded))
	return decoded.UUID
}

func handle(name []byte) int {
	id := uuid.NewSHA1(uuid.NameSpaceURL, name)
	legacy := uuid.NewMD5(uuid.NameSpaceURL, name)

	column, err := legacy.MarshalText()
	must(err)
	var scanned uuid.UUID
	must(scanned.Scan(column))

	linked := uuid.MustParse(id.URN())
	return int(throughJSON(linked)[0]) + int(throughJSON(scanned)[1]) + len(id.Version().String())
}

func main() {
	seed, _ := strconv.ParseInt(os.Getenv("AUTORESEARCH_SEED"), 10, 64)
	dice := rand.New(rand.NewSource(seed))
	name := []byte("https://example.org/")
	checksum := 0
	for round := 0; round < rounds; round++ {
		if len(os.Args) == 1 {
			dice.Seed(seed)
		}
		for count := 0; count < names; count++ {
			name = strconv.AppendInt(name[:20], dice.Int63(), 36)
			checksum = checksum*31 + handle(name)
		}
	}
	fmt.Println(checksum)
}
