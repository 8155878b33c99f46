import time

import work

started = time.perf_counter()
checksum = work.run()
print(f"METRIC seconds={time.perf_counter() - started:.6f}")
print("checksum", checksum)
