#include "shop.h"
#include <numeric>

int Cart::subtotal() const {
  return std::accumulate(Prices.begin(), Prices.end(), 0);
}

int Cart::total(int TaxPercent) const {
  return subtotal() + percentOf(subtotal(), TaxPercent);
}
