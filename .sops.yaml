# Copy this to the root of a configuration repository, and replace the recipient with the public
# keys of the appliance and of the people who edit secrets. Nobody holds this one's private key.
creation_rules:
  - path_regex: clusters\.d/.*\.ya?ml$
    # URLs are encrypted with the credentials that are sent to them: the MAC alone does not stop
    # someone without the key from moving a plain value to another key.
    encrypted_regex: (?i)_url$|^auth_(username|token)|api.?key|passw|secret|token$|credential$|(access|account|encryption|private).?key
    age: age1zs9hgmv6n45x9gdxl4srsl2grs4w9rl4u5z8dsprzpdvzs7qzqdqtes625
