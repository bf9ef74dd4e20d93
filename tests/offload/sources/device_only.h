// Only device passes read this.
