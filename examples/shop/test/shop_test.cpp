#include "shop.h"
#include <gtest/gtest.h>

TEST(Money, RoundsHalfUp) { EXPECT_EQ(percentOf(50, 1), 1); }
TEST(Money, FormatsCents) { EXPECT_EQ(formatPrice(5), "$0.05"); }
TEST(Money, FormatsDollars) { EXPECT_EQ(formatPrice(1250), "$12.50"); }

TEST(Cart, StartsEmpty) { EXPECT_EQ(Cart().subtotal(), 0); }

TEST(Cart, SumsPrices) {
  Cart Basket;
  Basket.add(100);
  Basket.add(250);
  EXPECT_EQ(Basket.subtotal(), 350);
}

TEST(Cart, AddsTax) {
  Cart Basket;
  Basket.add(1000);
  EXPECT_EQ(Basket.total(19), 1190);
}
