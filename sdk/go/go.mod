module github.com/hotboard/hotboard/sdk/go

go 1.24
