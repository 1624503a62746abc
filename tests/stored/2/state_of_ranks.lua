return { version = 2, epoch = 0, batch = 1, fingerprint = "051907c9fd0f619e" }
