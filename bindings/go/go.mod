module hashjit

go 1.19
