module ranking

go 1.19
