return { version = 1, epoch = 0, batch = 1, fingerprint = "d6a2f8903dd20aec" }
