module github.com/cfgstep/cfgstep

go 1.26
