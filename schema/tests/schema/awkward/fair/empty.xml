<allocations/>
