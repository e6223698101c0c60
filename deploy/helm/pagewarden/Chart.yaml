apiVersion: v2
name: pagewarden
description: A web page watcher that verifies every value and repairs itself
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.25.0-0"
