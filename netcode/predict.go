package netcode

type prediction struct{}
