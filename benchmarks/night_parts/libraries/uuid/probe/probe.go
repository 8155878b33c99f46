// Prints what uuid's public API does with edge cases and seeded ids, one line for each call.
package main

import (
	"encoding/json"
	"fmt"
	"math/rand"
	"os"
	"strconv"
	"strings"

	"github.com/google/uuid"
)

func show(what string, results ...interface{}) {
	fmt.Printf("%s %q\n", what, fmt.Sprintln(results...))
}

func read(text string) {
	id, err := uuid.Parse(text)
	show("Parse", text, id, err, uuid.IsInvalidLengthError(err))
	id, err = uuid.ParseBytes([]byte(text))
	show("ParseBytes", id, err)
	id, err = uuid.FromBytes([]byte(text))
	show("FromBytes", id, err)
	err = id.UnmarshalText([]byte(text))
	show("UnmarshalText", id, err)
	for _, source := range []interface{}{text, []byte(text), nil, len(text)} {
		var null uuid.NullUUID
		err = null.Scan(source)
		show("Scan", null, err)
	}
	for _, data := range []string{text, `"` + text + `"`, ` "` + text + `" `} {
		null := uuid.NullUUID{UUID: uuid.NameSpaceDNS, Valid: true}
		err = null.UnmarshalJSON([]byte(data))
		show("UnmarshalJSON", null, err)
	}
}

func write(id uuid.UUID) {
	show("Fields", id, id.URN(), id.Version(), id.Variant(), id.Time(), id.ClockSequence(), id.NodeID(), id.Domain())
	for _, null := range []uuid.NullUUID{{UUID: id, Valid: true}, {UUID: id}} {
		text, _ := null.MarshalText()
		binary, _ := null.MarshalBinary()
		encoded, err := json.Marshal([]interface{}{id, null})
		value, _ := null.Value()
		show("Marshal", string(text), binary, string(encoded), err, value)
	}
}

func main() {
	seed, _ := strconv.ParseInt(os.Getenv("AUTORESEARCH_SEED"), 10, 64)
	dice := rand.New(rand.NewSource(seed))
	uuid.SetRand(dice)

	for _, text := range []string{"", " ", "null", "{}", "é", "urn:uuid:", strings.Repeat("-", 36), uuid.Nil.String()} {
		read(text)
	}
	write(uuid.Nil)
	for number := 0; number < 256; number++ {
		show("Names", uuid.Version(number), uuid.Variant(number), uuid.Domain(number))
	}
	for _, size := range []int{0, 1, 15, 16, 17, 63, 64, 65, 255, 256, 1000, 70000} {
		data := make([]byte, size)
		dice.Read(data)
		space := uuid.New()
		show("Hashes", size, uuid.NewMD5(space, data), uuid.NewSHA1(space, data), uuid.NewSHA1(uuid.Nil, data))
	}
	for count := 0; count < 40; count++ {
		var id uuid.UUID
		dice.Read(id[:])
		write(id)
		text := id.String()
		for _, form := range []string{text, id.URN(), "{" + text + "}", strings.ReplaceAll(text, "-", "")} {
			damaged := []byte(form)
			damaged[dice.Intn(len(form))] = byte(dice.Intn(256))
			for _, variant := range []string{form, strings.ToUpper(form), string(damaged), form[1:], form + "0"} {
				read(variant)
			}
		}
		read(string(id[:]))
	}
}
