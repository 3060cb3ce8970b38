package main

import (
	"fmt"
	"strings"

	"github.com/parquet-go/parquet-go"
)

func measureAuthor(l *lab) {
	importing := func(name, header, row string, rows int) cost {
		var text strings.Builder
		for n := range rows {
			fmt.Fprintf(&text, row, n, strings.Repeat("and so on ", 50), n+1)
		}
		file := fmt.Sprint(rows, name)
		write(l.dir+"/"+file, header+text.String())
		return l.run(l.dir, l.tp, "import", file, "from-"+file)
	}
	const csvRow, jsonRow = "After %d %s?,%d\n", `{"question": "After %d %s?", "answer": %d}` + "\n"
	small := importing(".csv", "question,answer\n", csvRow, 10_000)
	l.atMost("Importing 10,000 rows", small.seconds, 5, " s")
	l.atMost("Memory for 50,000 CSV rows against 10,000",
		importing(".csv", "question,answer\n", csvRow, 50_000).megabytes/small.megabytes, 1.2, "×")
	l.atMost("The same for JSON Lines",
		importing(".jsonl", "", jsonRow, 50_000).megabytes/importing(".jsonl", "", jsonRow, 10_000).megabytes, 1.2, "×")
	fromParquet := func(rows int) cost {
		type row struct {
			Question string `parquet:"question"`
			Answer   int    `parquet:"answer"`
		}
		table := make([]row, rows)
		file := fmt.Sprint(rows, ".parquet")
		for n := range table {
			table[n] = row{fmt.Sprintf("After %d %s?", n, strings.Repeat("and so on ", 50)), n + 1}
		}
		check(parquet.WriteFile(l.dir+"/"+file, table, parquet.Compression(&parquet.Snappy)))
		return l.run(l.dir, l.tp, "import", file, "from-"+file)
	}
	l.atMost("Memory for 100,000 Parquet rows against 10,000", fromParquet(100_000).megabytes/fromParquet(10_000).megabytes, 1.2, "×")
	l.atMost("1,000 cases with a built-in judge against the floor",
		l.againstFloor(l.task(1000, "echo 7", "tp judge number"), 1), 1, "×")
}
