global:
  scrape_interval: 15s
  evaluation_interval: 15s
rule_files: [alerts.yml]
scrape_configs:
  - job_name: notewell
    # By DNS, so that every replica is found.
    dns_sd_configs:
      - names: [gateway, extractor, privacy-filter, writer, recall, reminder]
        type: A
        port: 8420
