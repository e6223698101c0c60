# For Compose. The rules and the dashboard expect the job `pagewarden`, and a label `service`.
global:
  scrape_interval: 15s
  evaluation_interval: 15s
rule_files: [rules/*.yaml]
scrape_configs:
  - job_name: pagewarden
    # A name has one address for each replica.
    dns_sd_configs:
      - names: [scheduler, fetcher, browser, extractor, repairer, notifier, console]
        type: A
        port: 8080
    relabel_configs:
      - {source_labels: [__meta_dns_name], target_label: service}
