return { version = 1, epoch = 0, batch = 1, fingerprint = "4485c6560a7901c7" }
